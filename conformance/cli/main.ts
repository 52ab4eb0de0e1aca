#!/usr/bin/env node
import { addCatalogueCommands } from './catalogue';
import { createProgram, runProgram } from './program';
import { addRunCommand } from './run';

const program = createProgram();
addRunCommand(program);
addCatalogueCommands(program);
void runProgram(program);
