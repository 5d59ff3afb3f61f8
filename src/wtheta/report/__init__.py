"""What the report says. Each stage makes a Section from its results."""
