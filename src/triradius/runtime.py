"""Opening an ONNX graph in ONNX Runtime: on one thread, quietly, and with its telemetry off."""

import os

# ONNX Runtime starts uploading telemetry as it is imported, unless this is set by then.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime


def open_session(data: bytes) -> onnxruntime.InferenceSession:
    """A session that is safe to share among threads. Callers get more cores from more workers."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(data, options, providers=["CPUExecutionProvider"])
