"""Node trees, written as formulas. All that is built here is made of stock nodes."""
