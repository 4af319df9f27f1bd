"""Works out which distributions a script needs, from what it imports."""
