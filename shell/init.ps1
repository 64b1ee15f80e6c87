# `__` for PowerShell. It is a script and not a function, because only `exit` lets `__ x && y` see a failure.
${alias:__} = {{script}}
