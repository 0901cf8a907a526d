"""Plain data that every other package shares: findings, messages, work, grades, limits and errors."""
