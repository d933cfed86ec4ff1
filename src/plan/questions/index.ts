import type { Needs, Question } from "../scene.ts";

export const QUESTIONS: Question[] = [];

export const NEEDS: Needs[] = [];
