"""Quick fixes and refactorings."""
