/** What is said of a program's version that is outside the line that its objects are written for. */

type Advice = Readonly<Record<'message' | 'remedy', string>>;

/** An earlier release may ignore settings that protect something. */
export const earlierLine = (line: string): Advice => ({
  message: `is before ${line}, which the configuration is written for`,
  remedy: `Use ${line}.0 or later.`,
});

export const laterLine = (line: string): Advice => ({
  message: `selects only the images: the configuration, CRDs and permissions are those of ${line}`,
  remedy: "Read that release's notes, and try it before you rely on it. crds.from takes its CRDs.",
});
