"""What the families whose rules are made of terms share."""
