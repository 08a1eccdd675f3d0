"""Tags the mentions that are argument candidates: names, common nouns and pronouns."""

from torch import Tensor, nn
from torch.nn import functional

from rolecall.cache.features import Vectors
from rolecall.core.words import WordRange
from rolecall.models.layers import Dropout, Standardise, build_feed_forward, pad_matrices

WIDTH = 160
OUTSIDE, BEGIN, INSIDE = range(3)
# The threshold favours recall, because the matcher can reject a candidate but can't add one.
MENTION_THRESHOLD = 0.3


class MentionHead(nn.Module):
    def __init__(self, features: int) -> None:
        super().__init__()
        self.standardise = Standardise(features)
        self.word = nn.Sequential(Dropout(0.2), nn.Linear(features, WIDTH), nn.ReLU())
        self.tag = build_feed_forward(3 * WIDTH, WIDTH, 3, 0.1)

    def forward(self, words: Tensor, attention_mask: Tensor) -> Tensor:
        """Return each word's tag logits, computed from the word and its two neighbours."""
        states = functional.pad(self.word(self.standardise(words)) * attention_mask[..., None], (0, 0, 1, 1))
        logits: Tensor = self.tag(states.unfold(1, 3, 1).flatten(2))
        return logits

    def find_mentions(self, vectors: Vectors) -> list[WordRange]:
        mentions: list[WordRange] = []
        for index, probabilities in enumerate(self(*pad_matrices([vectors]))[0].softmax(-1).tolist()):
            if 1 - probabilities[OUTSIDE] < MENTION_THRESHOLD:
                continue
            if mentions and mentions[-1][1] == index and probabilities[INSIDE] > probabilities[BEGIN]:
                mentions[-1] = (mentions[-1][0], index + 1)
            else:
                mentions.append((index, index + 1))
        return mentions
