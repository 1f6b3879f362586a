"""The operations, their permissions and the control of load. Nothing here sees a request."""
