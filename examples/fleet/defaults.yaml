# What every cluster shares. Each file in clusters/ extends this one.
version: 1.5.2
containerRegistry: registry.example.com/platform
kuadrantOperator:
  replicas: 2
gitops:
  repoUrl: https://git.example.com/platform.git
  path: deploy # The --out folder. Each cluster's name is added to it.
  revision: main
