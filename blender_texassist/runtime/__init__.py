"""The scheduler, the state, kernel start-up and the helper process. Knows no tool."""
