"""Games in and out as JSON: `export` and `import`."""
