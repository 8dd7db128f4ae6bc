"""What `groundwire eval` runs. Each kind of suite is a module here, named in `configuration.KINDS`."""
