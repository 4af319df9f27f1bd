"""Changes to the user's own texts: a shorter script, and requirements that avoid a bad release."""
