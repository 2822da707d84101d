import { settings } from '@oclif/core';
import { writeManifest } from '../dist/src/cli/manifest.js';

settings.enableAutoTranspile = false;
await writeManifest();
