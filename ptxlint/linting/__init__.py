"""From a text and its settings to findings and fixes: what all interfaces share."""
