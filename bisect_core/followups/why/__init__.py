"""The follow-ups that say why. Each works on the two environments that the hunt already has."""
