"""A chat with two models, analysed as it goes. The compare panel is a view of this state."""

from biasscope.ui.chat.session import Chat
from biasscope.ui.chat.turns import SIDES, Turn

__all__ = ["SIDES", "Chat", "Turn"]
