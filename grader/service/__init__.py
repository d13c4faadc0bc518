"""The autograding service: one course, with its pages, API, database and queue.

The server stores an upload and its job in one transaction. Worker processes take jobs from the
queue, grade with the command line's code, and store the report. They share only the database.
Learners' files are opened by workers alone, and run only in a worker's sandbox.
"""
