# Save as .github/workflows/copilot-setup-steps.yml, or add the last step to the one that you have.
name: Copilot Setup Steps

on: workflow_dispatch

jobs:
  copilot-setup-steps:
    runs-on: ubuntu-24.04
    environment: copilot
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
      - name: Install Tenter
        env:
          TENTER_TRUST: ${{ vars.TENTER_TRUST }}
        run: |
          # The setup script
