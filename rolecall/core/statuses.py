"""The values of an event's `status`, in the order of the status head's outputs."""

STATUSES = ("happened", "negated", "planned", "possible", "general")
NON_FACTUAL_STATUSES = ("negated", "planned", "possible")
