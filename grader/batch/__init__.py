"""A class at a time: an LMS download in; reports, a dashboard and the LMS's gradebook out."""
