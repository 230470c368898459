"""RecourseNet's table and figures, with the controls that the paper lacks."""
