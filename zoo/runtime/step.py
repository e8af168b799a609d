"""The step graph as the callable that beam search drives."""

import numpy as np
import onnxruntime as ort

from zoo.runtime.session import Device


class OnnxStep:
    """Past columns stay on the device. Only new inputs and log-probabilities cross."""

    def __init__(self, session: ort.InferenceSession, head: str, device: Device) -> None:
        self._session, self._head, self._device = session, head, device
        self._state = {
            node.name.removeprefix("past_"): ort.OrtValue.ortvalue_from_numpy(
                np.zeros((1, *node.shape[1:]), np.float32)
            )
            for node in session.get_inputs()
            if node.name.startswith("past_")
        }

    def __call__(
        self, parents: np.ndarray, residues: np.ndarray, profile: np.ndarray, labels: np.ndarray
    ) -> np.ndarray:
        # A binding keeps its outputs' shapes, and the number of rows changes from step to step.
        binding = self._session.io_binding()
        binding.bind_cpu_input("parents", parents)
        binding.bind_cpu_input("residues", residues[:, None])
        binding.bind_cpu_input("profile", profile[:, None])
        binding.bind_cpu_input("labels", labels[:, None])
        binding.bind_output(self._head, "cpu")
        for name, columns in self._state.items():
            binding.bind_ortvalue_input(f"past_{name}", columns)
            binding.bind_output(f"next_{name}", self._device)
        binding.synchronize_inputs()
        self._session.run_with_iobinding(binding)
        binding.synchronize_outputs()
        log_probabilities, *state = binding.get_outputs()
        self._state = dict(zip(self._state, state, strict=True))
        # The array is a view, which would keep this step's whole state alive.
        return log_probabilities.numpy()[:, 0].copy()
