"""What a page is drawn on: Streamlit, or a tree that a browser's own Python hands to its page.

`st` has only those of Streamlit's calls that `tree.Block` has too.
"""

from typing import TYPE_CHECKING

from calib_core._util.threads import IN_A_BROWSER

if TYPE_CHECKING or not IN_A_BROWSER:
    from pages._host import on_streamlit as host
    from pages._host.on_streamlit import Block, st
else:
    from pages._host import in_a_browser as host
    from pages._host.tree import Block, st

__all__ = ["IN_A_BROWSER", "Block", "host", "st"]
