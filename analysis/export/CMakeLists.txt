# Exports to other tools.
