# Bindings go through //c_api:header alone.
