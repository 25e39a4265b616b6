"""The project and the machine around a run: settings, git, safe writes and worker processes."""
