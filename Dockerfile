FROM python:3.13-slim

ENV PYTHONUNBUFFERED=1
WORKDIR /opt/calib

COPY requirements.txt ./
RUN pip install --no-cache-dir -r requirements.txt

COPY pyproject.toml README.md app.py ./
COPY .streamlit .streamlit
COPY pages pages
COPY calib_core calib_core
RUN pip install --no-cache-dir --no-deps . && useradd --create-home --uid 10001 calib

USER 10001
WORKDIR /home/calib
EXPOSE 8501
HEALTHCHECK --interval=30s --timeout=5s --start-period=20s \
    CMD ["python", "-c", "import os, posixpath, urllib.request; urllib.request.urlopen(posixpath.join('http://127.0.0.1:8501', os.environ.get('STREAMLIT_SERVER_BASE_URL_PATH', '').strip('/'), '_stcore/health'), timeout=4)"]
CMD ["calib", "--host", "0.0.0.0", "--port", "8501", "--no-browser"]
