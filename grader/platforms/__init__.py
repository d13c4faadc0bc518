"""Grading inside other systems: pull requests on GitHub and GitLab, and Gradescope. See docs/ci.md."""
