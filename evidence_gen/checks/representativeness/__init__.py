"""Whether each subject's values follow its target (method, "The verdict")."""
