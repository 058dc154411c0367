"""The baseline: an ordinary Streamlit page, with a slider and as many Plotly charts as the URL asks for."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

count = int(st.query_params.get("charts", "0"))
st.title("Baseline")
if count:
    eta = st.slider("η", 0.0, 1.0, 0.5)
    t = np.linspace(-3, 3, 201)
    for index, column in enumerate(st.columns(count)):
        parts = eta * np.exp(-t), (1 - eta) * np.exp(t)
        figure = go.Figure([go.Scatter(x=t, y=y) for y in (*parts, parts[0] + parts[1])])
        column.plotly_chart(figure, key=f"chart {index}")
