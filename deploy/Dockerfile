# From the repository's root: docker build -f deploy/Dockerfile -t aspectstream .
FROM python:3.11-slim AS build
ARG LANGUAGES="en"
ARG EXTRAS="registry"
ENV PATH=/opt/venv/bin:$PATH ASPECTSTREAM_CACHE_DIR=/opt/cache
COPY pyproject.toml constraints.txt README.md /src/
COPY models /src/models
COPY streams /src/streams
RUN python -m venv /opt/venv && pip install --no-cache-dir -c /src/constraints.txt "/src[$EXTRAS]"
RUN python -c "import sys; from aspectmodels.resources.pipelines import fetch_vectors, locate_pipeline; fetch_vectors(); list(map(locate_pipeline, sys.argv[1:]))" $LANGUAGES

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home aspectstream && install -d -o aspectstream /data
COPY --from=build /opt/venv /opt/venv
COPY --from=build --chown=10001 /opt/cache /opt/cache
ENV PATH=/opt/venv/bin:$PATH \
    ASPECTSTREAM_CACHE_DIR=/opt/cache \
    ASPECTSTREAM_DATA_DIR=/data \
    ASPECTSTREAM_HOST=0.0.0.0 \
    ASPECTSTREAM_LOG_FORMAT=json
# A number, so that Kubernetes can verify runAsNonRoot.
USER 10001
EXPOSE 6066
HEALTHCHECK --start-period=60s CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:6066/healthz', timeout=5)"]
ENTRYPOINT ["aspectstream"]
CMD ["worker"]
