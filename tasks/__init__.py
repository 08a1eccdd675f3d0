"""One `Stage` class in each file."""

from rolecall.utils.environment_defaults import set_environment_defaults

# Every entry point imports this package before the libraries. `rolecall.extract` reverts the change.
set_environment_defaults()
