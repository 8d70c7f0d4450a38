"""Questions about rules over all possible rows. docs/derivations/logic.md has the method."""
