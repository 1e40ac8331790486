language: typescript
app: npx tsx src/main.ts
# `cdk8s synth` empties its output folder, so it must not share dist/ with `npm run synth`.
output: cdk8s.out
