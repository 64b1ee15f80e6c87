- uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Install omghc
        run: command -v omghc || sh -ec "$INSTALL_OMGHC"
