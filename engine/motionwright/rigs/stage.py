"""Former names."""

from .rest_pose import up_in as up_in
