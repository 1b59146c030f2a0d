FROM python:3.12-slim

COPY pyproject.toml requirements.lock README.md LICENSE /src/
COPY bot /src/bot
COPY learner /src/learner
# Some platforms run an image as a user of their own, in the group root.
RUN pip install --no-cache-dir -c /src/requirements.lock "/src[postgres]" \
    && useradd --system tinkertoe \
    && install -d -o tinkertoe -g root -m 770 /data

USER tinkertoe
ENV DATA_DIR=/data
VOLUME /data
WORKDIR /data
ENTRYPOINT ["tinkertoe"]
CMD ["run"]
