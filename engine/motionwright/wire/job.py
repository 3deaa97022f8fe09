"""A job's declaration: its name on the wire, and the types of its request and reply."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from .schema import checked

RequestT = TypeVar("RequestT")
ReplyT = TypeVar("ReplyT")


@dataclass(frozen=True)
class Job(Generic[RequestT, ReplyT]):
    name: str
    request: type[RequestT]
    reply: type[ReplyT]

    def checked_request(self, message: object) -> RequestT:
        return checked(message, self.request, f"The request of {self.name}")

    def checked_reply(self, message: object) -> ReplyT:
        return checked(message, self.reply, f"The reply of {self.name}")
