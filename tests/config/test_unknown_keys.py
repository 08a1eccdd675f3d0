"""Settings and grids report an unknown key with the closest valid one."""

import pytest

from rolecall.config.grids import GridFile
from rolecall.config.settings import load_settings
from rolecall.errors import RolecallError, validate_fields


def test_unknown_setting_gets_a_suggestion():
    with pytest.raises(
        RolecallError, match=r"'role_treshold' is not a setting\. Did you mean 'role_threshold'"
    ):
        load_settings(overrides={"role_treshold": 0.5})


def test_value_that_is_no_mapping_is_invalid():
    with pytest.raises(RolecallError, match="The grid is invalid"):
        validate_fields(GridFile, ["data"], subject="The grid", unknown_key_reason="is not a grid key")
