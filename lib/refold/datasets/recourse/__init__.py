"""Objects that can be captured under several settings: shapes, speech, skin and generated ones."""
