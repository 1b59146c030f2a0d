"""What players can do. A service loads, asks the rules, and saves; it knows no front end."""
