"""Guard requests and replies in the providers' own JSON. Not public: the adapters that meet that JSON share it."""
