"""Runs SQL over Arrow tables in DuckDB, with access to files, the network and extensions disabled."""

from collections.abc import Callable, Mapping

import duckdb
import pyarrow as pa

from rolecall.errors import RolecallError, format_truncated_list
from rolecall.utils.temporary_directories import create_temporary_directory

SANDBOX_CONFIG = {
    "autoinstall_known_extensions": "false",
    "autoload_known_extensions": "false",
    "python_enable_replacements": "false",
}


def run_query(sql: str, tables: Mapping[str, Callable[[], pa.Table]], limit: int | None) -> pa.Table:
    """Return at most `limit` result rows. Only the `tables` whose names occur in `sql` are loaded."""
    try:
        with (
            create_temporary_directory() as spill_directory,
            duckdb.connect(config={**SANDBOX_CONFIG, "temp_directory": spill_directory}) as connection,
        ):
            connection.execute("SET enable_progress_bar = false")
            connection.execute("SET enable_external_access = false; SET lock_configuration = true")
            referenced_names = [name for name in tables if name.lower() in sql.lower()]
            # A query such as SHOW TABLES references none, and gets all except the large stage tables.
            for name in referenced_names or [name for name in tables if "/" not in name]:
                connection.register(name, tables[name]())
            if (relation := connection.sql(sql)) is None:
                raise RolecallError("The SQL returns no result set. Use SELECT: the tables are read-only.")
            return (relation if limit is None else relation.limit(limit)).to_arrow_table()
    except duckdb.PermissionException as error:
        raise RolecallError(
            "The SQL may read only the tables: no file, address or extension. For those, open the Parquet "
            "files in DuckDB itself."
        ) from error
    except duckdb.Error as error:
        raise RolecallError(
            f"{error}\nThe tables are {format_truncated_list(tables, 12)}. DESCRIBE lists a table's columns. "
            'Put "end" and names with spaces in double quotes, and text in single quotes.'
        ) from error
