FROM python:3.12-slim

COPY pyproject.toml requirements.lock README.md LICENSE /src/
COPY bot /src/bot
COPY learner /src/learner
RUN pip install --no-cache-dir -c /src/requirements.lock "/src[postgres]" \
    && useradd --system tinkertoe \
    && install -d -o tinkertoe /data

USER tinkertoe
ENV DATA_DIR=/data NUMBA_CACHE_DIR=/data/compiled
VOLUME /data
WORKDIR /data
ENTRYPOINT ["tinkertoe"]
CMD ["run"]
