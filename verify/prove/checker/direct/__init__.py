"""Direct certificates, which only the exact checker replays. They read a formula as the kernel does."""
