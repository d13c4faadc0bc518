# The autograding service. docs/operators.md says how to run it.
ARG BASE=python:3.12-slim

FROM $BASE AS build
COPY . /source
RUN python3 -m venv /opt/grader && /opt/grader/bin/pip install --no-cache-dir '/source[service]'

FROM $BASE
COPY --from=build /opt/grader /opt/grader
RUN useradd --uid 10001 grader && install -d -o grader -m 700 /data
USER grader
ENV PATH=/opt/grader/bin:$PATH GRADER_DATA=/data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["grader"]
CMD ["serve", "--host", "0.0.0.0"]
