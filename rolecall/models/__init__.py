"""Neural networks and rule-based predictors. Each is imported only by the stages that use it."""
