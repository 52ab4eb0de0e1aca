#!/usr/bin/env node
import { addCatalogueCommands } from './catalogue';
import { addDemoCommand } from './demo';
import { addDoctorCommand } from './doctor';
import { addInitCommand } from './init';
import { addInstallJavaCommand } from './install-java';
import { addJudgeCommand } from './judge';
import { addMergeCommand } from './merge';
import { createProgram, runProgram } from './program';
import { addRunCommand } from './run';

const program = createProgram();
addRunCommand(program);
addMergeCommand(program);
addDemoCommand(program);
addInitCommand(program);
addInstallJavaCommand(program);
addDoctorCommand(program);
addCatalogueCommands(program);
addJudgeCommand(program);
void runProgram(program);
