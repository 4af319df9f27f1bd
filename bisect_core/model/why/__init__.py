"""What can be shown of why a step happened, in the shape of the JSON's `why`."""
