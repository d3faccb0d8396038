# From the repository's root: docker build -f deploy/Dockerfile -t amhate .
FROM python:3.12-slim AS build
COPY . /source
RUN python -m venv /opt/amhate && /opt/amhate/bin/pip install --no-cache-dir "/source[postgres]"

FROM python:3.12-slim
COPY --from=build /opt/amhate /opt/amhate
RUN useradd --uid 10001 --no-create-home amhate && install -d -o amhate -m 700 /data
ENV PATH=/opt/amhate/bin:$PATH \
    AMHATE_DATA_DIR=/data \
    AMHATE_MONITORING__PORT=9464 \
    MPLCONFIGDIR=/tmp/matplotlib
USER 10001
WORKDIR /data
VOLUME /data
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "from http.client import HTTPConnection as C; c = C('127.0.0.1', 9464); c.request('GET', '/health'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["amhate-bot"]
CMD ["run"]
