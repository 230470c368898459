"""The one message for a pretrained model that could not be fetched from the Hugging Face Hub."""

from collections.abc import Iterator
from contextlib import contextmanager

from refold.files import UserError


@contextmanager
def downloading(what: str, repository: str) -> Iterator[None]:
    """Turn a failure to download and open `what` into a `UserError` that names its address.

    The failures have no common class but `Exception`. A transfer that is cut, reset or stalled
    raises the error of whichever HTTP library that release of huggingface_hub uses, and a damaged
    file raises that of safetensors or of pickle.
    """
    try:
        yield
    except (MemoryError, UserError):
        raise
    except Exception as error:
        raise UserError(
            f"could not get {what} from https://huggingface.co/{repository}: "
            f"{str(error) or type(error).__name__}\nIf the download broke off, run this again. If "
            f"the file is damaged, first delete it from the Hugging Face cache."
        ) from None
