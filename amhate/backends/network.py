"""The transformer as a torch module, for training and for serving on a GPU."""

import numpy as np
import torch
from transformers import PreTrainedModel

from amhate.backends.batches import Ids
from amhate.ngrams import Floats


class Network(torch.nn.Module):
    """An encoder, the mean of its tokens, and one linear head."""

    def __init__(self, body: PreTrainedModel, outputs: int) -> None:
        super().__init__()
        self.body = body
        self.head = torch.nn.Linear(body.config.hidden_size, outputs)

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        states = self.body(input_ids=ids, attention_mask=mask).last_hidden_state
        shares = (mask / mask.sum(1, keepdim=True)).to(states.dtype)
        logits: torch.Tensor = self.head((states * shares[..., None]).sum(1))
        return logits

    @torch.inference_mode()
    def predict(self, ids: Ids, mask: Ids) -> Floats:
        device = self.head.weight.device
        return np.asarray(
            self(torch.from_numpy(ids).to(device), torch.from_numpy(mask).to(device)).float().cpu()
        )
